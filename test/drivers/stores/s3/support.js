import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { s3Store } from '../../../../dist/drivers/stores/s3/store.js';
import { s3Folder, withS3 } from '../../../support/stores.js';

export const MIB = 2 ** 20;

export async function* chunksOf(bytes, size = 100_000) {
  for (let start = 0; start < bytes.length; start += size)
    yield Buffer.from(bytes.subarray(start, start + size));
}

export async function allOf(chunks) {
  const all = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

export function answerError(response, status, code) {
  response.writeHead(status).end(`<Error><Code>${code}</Code><Message>injected</Message></Error>`);
}

/**
 * Gives each test a folder, a context, and options that reach MinIO through a proxy. `fault(exchange)` sees each
 * request, and returns true if it has dealt with it; `exchange.forward()` resolves to MinIO's answer.
 */
export function useS3(minio) {
  const s3 = {
    store: (options) => s3Store(`s3://${minio.bucket}`, { ...s3.options, ...options }),
    path: (name) => `${s3.folder.path}/${name}`,
    unfinished: () =>
      withS3(minio, async (client) => {
        const { Uploads = [] } = await client.listMultipartUploads({ Bucket: minio.bucket });
        return Uploads.filter(({ Key }) => `/${Key}`.startsWith(s3.folder.path)).length;
      }),
  };
  const proxy = createServer((incoming, response) => {
    relay(incoming, response).catch(() => response.destroy());
  });

  async function relay(incoming, response) {
    const { method, url, headers } = incoming;
    const body = await allOf(incoming);
    const forward = async () => {
      const sent = request({ host: minio.host, port: minio.port, method, path: url, headers, agent: false });
      const [answer] = await once(sent.end(body), 'response');
      return { status: answer.statusCode, headers: answer.headers, body: await allOf(answer) };
    };
    const exchange = { method, url, headers, body, response, forward };
    s3.requests.push({ method, url, headers });
    if ((await s3.fault(exchange)) === true) return;
    const answer = await forward();
    response.writeHead(answer.status, answer.headers).end(answer.body);
  }

  beforeEach(async () => {
    await once(proxy.listen(0, minio.host), 'listening');
    const controller = new AbortController();
    const warnings = [];
    Object.assign(s3, {
      folder: s3Folder(minio),
      options: { ...minio.options, endpoint: `http://${minio.host}:${proxy.address().port}` },
      context: { signal: controller.signal, warn: (message) => warnings.push(message) },
      controller,
      warnings,
      requests: [],
      fault: () => false,
    });
  });
  afterEach(() => proxy.close().closeAllConnections());
  return s3;
}
