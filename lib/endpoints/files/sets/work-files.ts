import { posix } from 'node:path';

// Recognizes the files and folders that other programs leave among a table's data files.

/** Folders of unfinished work, of logs and of copies. */
const WORK_FOLDER = new RegExp(
  `^(?:${[
    // Hadoop and its S3 committers
    '_temporary|_logs|__magic.*|\\.staging|\\.Trash|\\.snapshot',
    // Spark
    '\\.spark-staging-.*|_spark_metadata',
    // Hive, HCatalog and Impala
    '\\.hive-staging.*|_(?:task_)?tmp\\..*|_tmp_space\\.db|_(?:SCRATCH|DYN)0\\..*|[._]impala_insert_staging',
    // Table formats and notebooks
    '_delta_log|\\.hoodie|\\.ipynb_checkpoints',
  ].join('|')})$`,
  's',
);

/** Marks, summaries, checksums and files that are being copied. */
const WORK_FILE =
  /^(?:_SUCCESS|_(?:common_)?metadata|_(?:started|committed)_\w+|\..+\.crc|\.distcp\.tmp\..*|\..+\.inprogress\b.*|.+\._COPYING_|.+_\$folder\$)$/s;

/** Whether to skip a folder. It is not skipped if the pattern names it literally. */
export function isWorkFolder(name: string, pattern: string): boolean {
  return name.split('/').some((level) => WORK_FOLDER.test(level) && !namesLiterally(pattern, level));
}

export function isWorkFile(path: string, size: number, pattern: string): boolean {
  const name = posix.basename(path);
  return (
    (size === 0 && /^[._]/.test(name)) ||
    (WORK_FILE.test(name) && !namesLiterally(pattern, name)) ||
    isWorkFolder(posix.dirname(path), pattern)
  );
}

function namesLiterally(pattern: string, name: string): boolean {
  return pattern.split(/[/{|}]/).includes(name);
}
