import { didYouMean } from './nearest.js';

const PACKAGE = 'com.asakusafw.windgate.';

export const SESSION_PROVIDERS = { 'file.session.FileSessionProvider': 'file' } as const;

export const PROCESS_PROVIDERS = {
  'core.process.BasicProcessProvider': 'basic',
  'retryable.RetryableProcessProvider': 'retryable',
} as const;

export const RESOURCE_PROVIDERS = {
  'stream.file.FileResourceProvider': 'local',
  'jdbc.JdbcResourceProvider': 'jdbc',
  'core.util.VoidResourceProvider': 'void',
  'hadoopfs.HadoopFsProvider': 'hadoop',
  'hadoopfs.jsch.JschHadoopFsProvider': 'hadoop over ssh',
  'file.resource.FileResourceProvider': 'serialized',
} as const;

/** Looks up a provider by its Java class name. */
export function providerOf<Role>(className: string, providers: Record<string, Role>): Role | undefined {
  return Object.entries(providers).find(([name]) => PACKAGE + name === className)?.[1];
}

export function unknownProvider(className: string, providers: object): string {
  const hint = didYouMean(className.replace(PACKAGE, ''), Object.keys(providers), PACKAGE);
  return `names the provider ${className}, which is not supported${hint}`;
}
