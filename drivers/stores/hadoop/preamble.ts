import { quoted, WindlassError } from '../../../lib/core/errors.js';
import { type HadoopOptions, timeoutMsOf } from './options.js';
import { shellQuote } from './shell.js';

/** Java decodes arguments and file names by the locale. */
const UTF_8 = `
if [ "$(locale charmap 2>/dev/null)" != UTF-8 ]; then
  LC_ALL=$(locale -a 2>/dev/null | grep -iE '^(C|en_US)[.]utf-?8$' | head -n 1)
  export LC_ALL="\${LC_ALL:-C.UTF-8}"
fi`;

const WORK_FOLDER = `
make_work_folder() {
  trap 'exit 1' HUP INT TERM PIPE
  work=$(mktemp -d "\${TMPDIR:-/tmp}/windlass-XXXXXXXXXX") && trap 'rm -rf "$work"' EXIT
}`;

/** Asakusa's own order. Its embedded Hadoop is a folder of jars with no launcher. */
const FIND_HADOOP = `
if [ -n "$ASAKUSA_HOME" ] && [ -d "$ASAKUSA_HOME/hadoop/lib" ]; then
  launcher=\${JAVA_CMD:-\${JAVA_HOME:+$JAVA_HOME/bin/}java}
  jars=$ASAKUSA_HOME/hadoop/lib
  fs_shell() {
    "$launcher" $JAVA_OPTS -cp "\${HADOOP_CONF_DIR:-$jars/../conf}:$jars/*:$jars/logging/*" org.apache.hadoop.fs.FsShell "$@"
  }
else
  launcher=\${HADOOP_CMD:-\${HADOOP_HOME:+$HADOOP_HOME/bin/}hadoop}
fi`;

const CHECK_HADOOP = `
case $launcher in */*) [ -f "$launcher" ] && [ -x "$launcher" ] ;; *) command -v "$launcher" >/dev/null ;; esac || {
  echo "there is no program $launcher; set HADOOP_CMD or HADOOP_HOME" >&2
  exit 127
}`;

/** The start of every script. It defines `fs`, which is `hadoop fs` on the root's file system, and `make_work_folder`. */
export function preambleOf(root: string, options: HadoopOptions): string {
  const { env = {}, envFile, ssh } = options;
  const windgateEnvFile =
    ssh === undefined ? "''" : '"${ASAKUSA_HOME:+$ASAKUSA_HOME/windgate-ssh/conf/env.sh}"';
  return [
    ...Object.entries(env).map(exportOf),
    `settings=${envFile === undefined ? windgateEnvFile : shellQuote(envFile.includes('/') ? envFile : `./${envFile}`)}`,
    'if [ -f "$settings" ]; then . "$settings" </dev/null; set +eu; fi',
    UTF_8,
    WORK_FOLDER,
    'fs_shell() { "$launcher" fs "$@"; }',
    env.HADOOP_CMD ? `launcher=${shellQuote(env.HADOOP_CMD)}` : FIND_HADOOP,
    CHECK_HADOOP,
    `fs() { fs_shell ${genericOptions(root, timeoutMsOf(options)).map(shellQuote).join(' ')} "$@"; }`,
  ].join('\n');
}

function exportOf([name, value]: [string, string]): string {
  if (!/^[a-z_]\w*$/i.test(name) || value.includes('\0'))
    throw new WindlassError('USAGE', `a shell cannot hold the variable ${quoted(name)} of env`);
  return `export ${name}=${shellQuote(value)}`;
}

function genericOptions(root: string, timeoutMs: number): string[] {
  return [
    // With the root apart, no path is taken for a URI.
    ...(root === 'hdfs://' ? [] : ['-fs', `${root}/`]),
    // Hadoop would otherwise ping a silent NameNode for ever.
    ...(timeoutMs ? ['-D', 'ipc.client.ping=false', '-D', `ipc.ping.interval=${timeoutMs}`] : []),
  ];
}
