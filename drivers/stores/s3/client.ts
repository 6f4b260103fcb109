import http from 'node:http';
import https from 'node:https';
import type { S3, S3ClientConfig } from '@aws-sdk/client-s3';
import { WindlassError } from '../../../lib/core/errors.js';
import { optionalPeer } from '../../shared/optional-peer.js';

export interface S3Options {
  readonly endpoint?: string;
  readonly region?: string;
  readonly accessKeyId?: string;
  readonly secretAccessKey?: string;
  readonly sessionToken?: string;
  readonly forcePathStyle?: boolean;
  readonly anonymous?: boolean;
  readonly requesterPays?: boolean;
  readonly serverSideEncryption?: 'AES256' | 'aws:kms' | 'aws:kms:dsse';
  readonly kmsKeyId?: string;
  readonly partMiB?: number;
  readonly timeout?: number;
}

const SDK = '@aws-sdk/client-s3';
const QUIET = 'AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED';

/** Connects to nothing yet. */
export async function newClient(root: string, options: S3Options, timeout: number): Promise<S3> {
  const config = configOf(root, options, timeout);
  const { S3 } = await optionalPeer(import('@aws-sdk/client-s3'), SDK, root, 'the AWS SDK');
  // The constructor warns about the Node versions of future SDKs, and has no other switch.
  const before = process.env[QUIET];
  process.env[QUIET] = 'true';
  try {
    return new S3(config);
  } finally {
    if (before === undefined) delete process.env[QUIET];
    else process.env[QUIET] = before;
  }
}

function configOf(root: string, options: S3Options, timeout: number): S3ClientConfig {
  const { endpoint, region, forcePathStyle = endpoint !== undefined } = options;
  if (endpoint !== undefined && !(/^https?:\/\/[^@?#]+$/i.test(endpoint) && URL.canParse(endpoint))) {
    const form = 'a URL such as https://host:9000, without a user or a query';
    throw new WindlassError('USAGE', `${root}: endpoint must be ${form}`);
  }
  return {
    endpoint,
    region,
    forcePathStyle,
    ...identityOf(root, options),
    // Many compatible stores lack the SDK's newer checksums. Each upload carries an MD5 instead.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    expectContinueHeader: false,
    requestHandler: {
      connectionTimeout: 1000 * timeout,
      socketTimeout: 1000 * timeout,
      // A store is never closed, and Node's own agents drop idle connections.
      httpAgent: http.globalAgent,
      httpsAgent: https.globalAgent,
    },
  };
}

function identityOf(root: string, options: S3Options): Pick<S3ClientConfig, 'credentials' | 'signer'> {
  const { accessKeyId, secretAccessKey, sessionToken, anonymous, requesterPays } = options;
  if (anonymous && (accessKeyId || secretAccessKey || sessionToken || requesterPays))
    throw new WindlassError(
      'USAGE',
      `${root}: the anonymous option takes no credentials and no requesterPays`,
    );
  // The SDK would look for credentials even though nothing is signed with them.
  if (anonymous)
    return {
      credentials: { accessKeyId: '', secretAccessKey: '' },
      signer: { sign: async (request) => request },
    };
  if (accessKeyId && secretAccessKey) return { credentials: { accessKeyId, secretAccessKey, sessionToken } };
  if (!accessKeyId && !secretAccessKey && !sessionToken) return {};
  throw new WindlassError('USAGE', `${root}: credentials need both accessKeyId and secretAccessKey`);
}
