// Prints the JSON Schema of job files: node dist/scripts/job-schema.js > job.schema.json
import { toJsonSchema } from '@valibot/to-json-schema';
import { getDescription } from 'valibot';
import {
  ALL_SOURCE_OPTIONS,
  ALL_TARGET_OPTIONS,
  END_KEYS,
  JOB_KEYS,
  RESOURCE_KEYS,
  TRANSFER_KEYS,
} from '../lib/jobs/definition.js';
import type { OptionSet } from '../lib/core/options/definitions.js';

const TEXT = { type: 'string' };
const WITH_VARIABLE = { type: 'string', pattern: String.raw`\$\{` };

function propertiesOf(set: OptionSet): Record<string, object> {
  return Object.fromEntries(
    Object.entries(set).map(([name, { wrapped }]) => {
      const {
        $schema: _draft,
        description: _help,
        ...schema
      } = toJsonSchema(wrapped, { errorMode: 'ignore' });
      const takesAnyText = schema.type === 'string' && !schema.enum;
      const alternative = schema.type === 'array' ? TEXT : WITH_VARIABLE;
      return [
        name,
        {
          description: getDescription(wrapped),
          ...(takesAnyText ? schema : { anyOf: [schema, alternative] }),
        },
      ];
    }),
  );
}

function textOr(schema: object): object {
  return { anyOf: [TEXT, schema] };
}

/** It stays open to the options of plug-ins. */
function mappingOf(set: OptionSet, more: Record<string, object> = {}): object {
  return { type: 'object', properties: { ...propertiesOf(set), ...more } };
}

function namedMapping(schema: object, description: string | undefined): object {
  return {
    description,
    type: 'object',
    propertyNames: { pattern: '^[^0-9-]' },
    additionalProperties: schema,
  };
}

const importing = { $ref: '#/definitions/importing' };
const exporting = { $ref: '#/definitions/exporting' };
const end = (options: object): object => textOr({ allOf: [mappingOf(END_KEYS), options] });
const { method: _differsBySide, ...eitherSide } = { ...ALL_SOURCE_OPTIONS, ...ALL_TARGET_OPTIONS };

const resource = textOr(mappingOf({ ...RESOURCE_KEYS, ...eitherSide }, { in: importing, out: exporting }));
const transfer = {
  ...mappingOf(TRANSFER_KEYS, { importer: end(importing), exporter: end(exporting) }),
  required: ['importer', 'exporter'],
  additionalProperties: false,
};

const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'A Windlass job',
  ...mappingOf(JOB_KEYS, {
    resources: namedMapping(resource, getDescription(JOB_KEYS.resources.wrapped)),
    transfers: namedMapping(transfer, getDescription(JOB_KEYS.transfers.wrapped)),
  }),
  required: ['transfers'],
  additionalProperties: false,
  definitions: { importing: mappingOf(ALL_SOURCE_OPTIONS), exporting: mappingOf(ALL_TARGET_OPTIONS) },
};

console.log(JSON.stringify(schema, undefined, 2));
