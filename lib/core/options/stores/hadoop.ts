import * as v from 'valibot';
import { anyText, option, text, timeout } from '../kinds.js';

export const HADOOP_OPTIONS = {
  ssh: option(text, 'where to run the hadoop command over SSH, as user@host:port'),
  privateKey: option(text, 'the file of the SSH key'),
  passPhrase: option(anyText, 'the passphrase of the SSH key'),
  knownHosts: option(text, 'the file of trusted host keys (~/.ssh/known_hosts)'),
  env: option(
    v.record(text, anyText, 'must give a value for each variable, as in env.HADOOP_HOME=/opt/hadoop'),
    'environment variables of the hadoop command, as in env.HADOOP_HOME=/opt/hadoop',
  ),
  envFile: option(
    text,
    'a shell file to read first, if it exists (over SSH, windgate-ssh/conf/env.sh in ASAKUSA_HOME)',
  ),
  timeout,
};
