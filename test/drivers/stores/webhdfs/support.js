import { execFile } from 'node:child_process';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { webhdfsStore } from '../../../../dist/drivers/stores/webhdfs/store.js';

export const context = { signal: new AbortController().signal, warn() {} };

export const rootOf = ({ user, host, httpPort }) => `webhdfs://${user}@${host}:${httpPort}`;

export const storeOf = (hdfs, options) => webhdfsStore(rootOf(hdfs), options);

export async function hadoopFs({ hadoop }, ...args) {
  return (await promisify(execFile)(hadoop, ['fs', ...args])).stdout;
}

export async function* chunksOf(...parts) {
  for (const part of parts) yield Buffer.from(part);
}

export async function* newFiles(names, contentsOf = (name) => name) {
  for (const name of names) yield { name, chunks: chunksOf(contentsOf(name)) };
}

export async function put(store, path, ...parts) {
  const file = await store.create(path, context);
  try {
    await file.write(chunksOf(...parts));
    await file.publish();
  } finally {
    await file.discard();
  }
}

export async function bytesOf({ chunks }) {
  const parts = [];
  for await (const chunk of chunks) parts.push(chunk);
  return Buffer.concat(parts);
}

export const get = async (store, path) => String(await bytesOf(await store.open(path, context)));

export function remoteException(response, status, exception, message) {
  response.writeHead(status).end(JSON.stringify({ RemoteException: { exception, message } }));
}

/** Gives each test of the enclosing suite ways to start loopback servers, which are closed after it. */
export function useServers(hdfs) {
  const started = [];
  const forwarded = [];
  afterEach(() => {
    for (const server of started.splice(0)) server.close().closeAllConnections();
    // An answer stays unread if the client that asked has gone.
    for (const request of forwarded.splice(0)) request.on('error', () => {}).destroy();
  });

  async function mock(handle, tls) {
    const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
    started.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    const address = `${tls ? 'localhost' : '127.0.0.1'}:${port}`;
    return { server, port, address, root: `${tls ? 's' : ''}webhdfs://${hdfs.user}@${address}` };
  }

  /**
   * Stands before both the NameNode and the DataNode. `faults[step](call)` takes the place of a step, such as
   * `RENAME` or, for the DataNode's part, `OPEN data`.
   */
  async function proxy(faults = {}, tls) {
    const calls = [];
    let dataNode;
    const self = await mock((request, response) => {
      const query = new URL(request.url, 'http://127.0.0.1').searchParams;
      const isData = query.has('namenoderpcaddress');
      const step = query.get('op') + (isData ? ' data' : '');

      async function ask(path = request.url) {
        const { method, headers } = request;
        const port = isData ? dataNode : hdfs.httpPort;
        const sent = http.request({ host: hdfs.host, port, path, method, headers, agent: false });
        forwarded.push(sent);
        if (step === 'CREATE data') pipeline(request, sent, () => {});
        else sent.end();
        return (await once(sent, 'response'))[0];
      }

      async function pass(path) {
        const answer = await ask(path).catch(() => void response.destroy());
        if (!answer) return;
        const { connection: _, ...headers } = answer.headers;
        if (answer.statusCode === 307) {
          dataNode = new URL(headers.location).port;
          headers.location = headers.location.replace(
            /^http:\/\/[^/]+/,
            `http${tls ? 's' : ''}://${self.address}`,
          );
        }
        pipeline(answer, response.writeHead(answer.statusCode, headers), () => {});
      }

      const call = { step, query, request, response, ask, pass };
      call.number = calls.push(call) && calls.filter((other) => other.step === step).length;
      void (faults[step] ?? faults.any ?? (() => pass()))(call);
    }, tls);
    return { ...self, callsOf: (step) => calls.filter((call) => call.step === step), calls };
  }

  /** An address at which connections are refused. */
  async function closedAddress() {
    const { server, address } = await mock(() => {});
    await once(server.close(), 'close');
    return address;
  }

  return { mock, proxy, closedAddress };
}
