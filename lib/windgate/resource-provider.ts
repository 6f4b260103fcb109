import type { Resource } from '../endpoints/endpoint.js';
import { hadoopResource } from './hadoop/hadoop-resource.js';
import { jdbcResource } from './jdbc/jdbc-resource.js';
import { OPTION_KEYS, withOptions } from './profile-options.js';
import { providerOf, RESOURCE_PROVIDERS, unknownProvider } from './providers.js';
import type { Section } from './section.js';

/** The resource that the provider named at `key` gives. It may keep a program running until `keepUntil` fires. */
export function resourceOf(parent: Section, key: string, keepUntil?: AbortSignal): Resource {
  const resource = providedAt(parent, key, keepUntil);
  return { ...resource, ...withOptions(parent.section(key), resource) };
}

function providedAt(parent: Section, key: string, keepUntil: AbortSignal | undefined): Resource {
  const className = parent.literal(key) ?? parent.missing(key);
  const section = parent.section(key);
  switch (providerOf(className, RESOURCE_PROVIDERS)) {
    case 'local':
      section.warnOfUnknownKeys(['basePath', ...OPTION_KEYS]);
      return { kind: 'folder', basePath: section.text('basePath') ?? section.missing('basePath') };
    case 'jdbc':
      return jdbcResource(section);
    case 'void':
      section.warnOfUnknownKeys([]);
      return { kind: 'void' };
    case 'hadoop':
      return hadoopResource(section, 'direct', keepUntil);
    case 'hadoop over ssh':
      return hadoopResource(section, 'ssh', keepUntil);
    case 'serialized':
      return { kind: 'unusable', reason: 'holds serialized Java objects, which are not supported' };
    default:
      return { kind: 'unusable', reason: unknownProvider(className, RESOURCE_PROVIDERS) };
  }
}
