import { option, text, timeout } from '../kinds.js';

export const WEBHDFS_OPTIONS = {
  delegationToken: option(
    text,
    'a delegation token in its URL form, sent instead of a user name (WEBHDFS_DELEGATION_TOKEN)',
  ),
  pathPrefix: option(text, 'what a gateway puts before /webhdfs/v1, such as /gateway/default on Knox'),
  password: option(text, "the user's password at a gateway (WEBHDFS_PASSWORD)"),
  caFile: option(text, 'a PEM file of the certificate authorities that swebhdfs trusts'),
  timeout,
};
