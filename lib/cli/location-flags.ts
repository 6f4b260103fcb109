import type { Command } from 'commander';
import type { Scope } from '../endpoints/endpoint.js';
import { collect } from './flags.js';

export const LOCATIONS_HELP = `
Locations:
  orders.csv                                  a local file
  'sales/**/*.csv.gz', 'out/{day}.parquet'    a set of files, to read and to write
  webhdfs://user@host:9870/path               files on HDFS; also swebhdfs:, and hdfs: by the hadoop command
  s3://bucket/key                             files on S3
  -                                           standard input or output
  postgres://user@host:5432/db#schema.table   a PostgreSQL table
  mysql://user@host:3306/db#table             a MySQL or MariaDB table
  oracle://..., sqlserver://...               an Oracle or SQL Server table
  sqlite:path/shop.db#table                   a SQLite table
  'postgres://host/db#sales.*'                every matching table, as the source of copy
  @name/path, @name#table                     a resource of the profile`;

/** The flags that say what the names in a location mean. */
export function addLocationFlags(command: Command): Command {
  return command
    .option(
      '-A, --argument <key=value>',
      'the value of ${key} in the locations and options; repeatable',
      collect,
    )
    .option('--profile <name>', 'a WindGate profile, or its file, whose resources are then @name')
    .option('--plugin <module>', 'a module that adds kinds of location, or formats; repeatable', collect);
}

export async function scopeOf(
  profile: string | undefined,
  plugins: readonly string[],
  warn: (message: string) => void,
): Promise<Scope> {
  const usesPlugins = plugins.length > 0 || process.env.WINDLASS_PLUGINS;
  return {
    ...(usesPlugins && (await (await import('../records/plugins/load-plugins.js')).loadPlugins(plugins, []))),
    ...(profile !== undefined && {
      resources: (await (await import('../windgate/profile.js')).loadProfile(profile, warn)).resources,
    }),
  };
}
