import type { IncomingMessage } from 'node:http';
import * as v from 'valibot';
import { ServerError } from '../../../lib/core/contracts/server-error.js';
import { codeOf, type ErrorCode, messageOf, WindlassError } from '../../../lib/core/errors.js';
import { isNetworkError } from '../../shared/network.js';

const REMOTE_EXCEPTION = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ RemoteException: v.object({ exception: v.string(), message: v.nullish(v.string(), '') }) }),
);

/** HttpFS answers 500 to these, where a NameNode answers 403. */
const REFUSAL =
  /^(?:AccessControl|[ND]SQuotaExceeded|FileAlreadyExists|ParentNotDirectory|PathIsNotEmptyDirectory|InvalidPath)Exception$/;

const MAX_REASON_LENGTH = 500;

/**
 * - `declined`: nothing was done, but another NameNode or a later try may do it.
 * - `lost`: no clear answer came, so it may or may not have been done.
 */
type Kind = 'declined' | 'lost' | Extract<ErrorCode, 'NOT_FOUND' | 'CONNECTION' | 'IO'>;

/** A failed request. Its message may hold the token, so it reaches users only through `toUserError`. */
export class RequestError extends Error {
  constructor(
    readonly kind: Kind,
    reason: string,
    /** The short name of the server's Java exception. */
    readonly exception?: string,
  ) {
    super(reason);
  }
}

export function failedWith(kind: Kind, error: unknown): error is RequestError {
  return error instanceof RequestError && error.kind === kind;
}

/** A path that leads through a file is missing too. Some Hadoop versions say so only in the message. */
export function isMissing(error: unknown): boolean {
  return (
    failedWith('NOT_FOUND', error) ||
    (failedWith('IO', error) && /is not a directory|ParentNotDirectory/.test(error.message))
  );
}

export function answerError({ statusCode = 0, headers }: IncomingMessage, body: string): RequestError {
  const parsed = v.safeParse(REMOTE_EXCEPTION, body);
  if (parsed.success) {
    const { exception, message } = parsed.output.RemoteException;
    const reason = `${message.split('\n')[0]} (${exception})`.trim();
    return new RequestError(kindOf(statusCode, exception, message), reason, exception);
  }
  if (statusCode === 401 && /negotiate/i.test(headers['www-authenticate'] ?? '')) {
    const remedy = 'use an hdfs:// location after kinit, or give a valid delegationToken';
    return new RequestError('CONNECTION', `the server asks for Kerberos; ${remedy}`);
  }
  if (statusCode === 401 && /basic/i.test(headers['www-authenticate'] ?? ''))
    return new RequestError(
      'CONNECTION',
      'the gateway wants a valid user and password; set WEBHDFS_PASSWORD',
    );
  const reason = `the server answered with HTTP status ${statusCode}`;
  if (statusCode >= 500) return new RequestError('lost', reason);
  if (statusCode === 429) return new RequestError('declined', reason);
  if (statusCode === 401 || statusCode === 403) return new RequestError('CONNECTION', reason);
  return new RequestError('CONNECTION', `${reason}, not as WebHDFS does; is this the NameNode's HTTP port?`);
}

function kindOf(status: number, exception: string, message: string): Kind {
  if (/^(?:Standby|Retriable|SafeMode|ObserverRetryOnActive)Exception$/.test(exception)) return 'declined';
  // A standby cannot check a token, and says so inside another exception.
  if (/^(?:SecurityException|InvalidToken)$/.test(exception))
    return message.includes('StandbyException') ? 'declined' : 'CONNECTION';
  if (exception === 'FileNotFoundException') return 'NOT_FOUND';
  return status >= 500 && !REFUSAL.test(exception) ? 'lost' : 'IO';
}

export function networkError(error: unknown, url: URL): RequestError {
  if (error instanceof RequestError) return error;
  const reason = `${url.host}: ${messageOf(error)}`;
  const code = codeOf(error) ?? '';
  if (/^E(?:CONNREFUSED|NOTFOUND|AI_AGAIN)$/.test(code)) return new RequestError('declined', reason);
  if (isNetworkError(error) || code.startsWith('HPE_')) return new RequestError('lost', reason);
  if (code === 'EPROTO' && reason.includes('wrong version number'))
    return new RequestError('CONNECTION', `${url.host} does not speak TLS; webhdfs:// is for plain HTTP`);
  const hint = /^(?:SELF_SIGNED|DEPTH_ZERO|UNABLE_TO)/.test(code)
    ? '; caFile names the authorities to trust'
    : '';
  return new RequestError('CONNECTION', reason + hint);
}

/** The error as users see it. It has no cause, which could show the token. */
export function toUserError(error: RequestError, subject: string, token: string | undefined): WindlassError {
  const secrets = token === undefined ? [] : [token, encodeURIComponent(token)];
  const reason = secrets
    .reduce((text, secret) => text.replaceAll(secret, '***'), error.message)
    .replace(/(delegation=)[^\s&]+/gi, '$1***')
    .slice(0, MAX_REASON_LENGTH);
  return error.kind === 'declined' || error.kind === 'lost'
    ? new ServerError('lost', subject, reason)
    : new WindlassError(error.kind, `${subject}: ${reason}`);
}
