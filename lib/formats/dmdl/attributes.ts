import { suggestion } from '../../core/options/parse-options.js';
import {
  type AttributeName,
  type AttributeRule,
  type ElementKind,
  KNOWN_ATTRIBUTES,
  KNOWN_FAMILY,
} from './known-attributes.js';
import { dmdlError, type Position } from './position.js';
import type { Attribute, AttributeValue, Name } from './syntax.js';

const KINDS: Record<ElementKind, { readonly literal: AttributeValue['kind']; readonly described: string }> = {
  text: { literal: 'string', described: 'a string that is not empty' },
  flag: { literal: 'boolean', described: 'TRUE or FALSE' },
  integer: { literal: 'integer', described: 'a whole number of at most nine digits' },
  name: { literal: 'name', described: 'a name, without quotes' },
  names: { literal: 'list', described: 'a list of properties, such as {a, b}' },
};

/** The elements of an attribute, whose kinds have been checked. */
export class Elements {
  readonly at: Position;
  private readonly values = new Map<string, AttributeValue>();

  constructor({ name: attribute, elements }: Attribute, rule: AttributeRule) {
    this.at = attribute.at;
    const known = Object.keys(rule.elements);
    for (const { name, value } of elements) {
      if (!known.includes(name.text)) {
        const hint = known.length > 0 ? suggestion(name.text, known) : '';
        throw dmdlError(name.at, `@${attribute.text} has no element ${name.text}${hint}`);
      }
      if (this.values.has(name.text)) throw dmdlError(name.at, `${name.text} is given twice`);
      checkKind(name.text, value, rule.elements[name.text]!);
      this.values.set(name.text, value);
    }
    if (rule.required !== undefined && !this.values.has(rule.required)) {
      throw dmdlError(this.at, `@${attribute.text} needs the element ${rule.required}`);
    }
  }

  text(element: string): string | undefined {
    return (this.values.get(element) as Name | undefined)?.text;
  }

  flag(element: string): boolean | undefined {
    return this.values.has(element) ? this.text(element) === 'TRUE' : undefined;
  }

  integer(element: string): number | undefined {
    return this.values.has(element) ? Number(this.text(element)) : undefined;
  }

  names(element: string): readonly Name[] {
    return (this.values.get(element) as { items: readonly AttributeValue[] }).items as readonly Name[];
  }

  refuse(element: string, reason: string): never {
    throw dmdlError(this.values.get(element)!.at, `${element} ${reason}`);
  }
}

export type Attributes = ReadonlyMap<AttributeName, Elements>;

/** Checks the attributes of a model or a property. It calls `skip` for each that belongs to another tool. */
export function readAttributes(
  attributes: readonly Attribute[],
  on: AttributeRule['on'],
  skip: (name: Name) => void,
): Attributes {
  const read = new Map<AttributeName, Elements>();
  for (const attribute of attributes) {
    const { text, at } = attribute.name;
    if (isKnown(text)) {
      const rule: AttributeRule = KNOWN_ATTRIBUTES[text];
      if (rule.on !== on) throw dmdlError(at, `@${text} belongs on a ${rule.on}`);
      if (read.has(text)) throw dmdlError(at, `@${text} is given twice`);
      read.set(text, new Elements(attribute, rule));
    } else if (KNOWN_FAMILY.test(text)) {
      const family = Object.keys(KNOWN_ATTRIBUTES).filter((name) => name.startsWith(text.slice(0, 8)));
      throw dmdlError(at, `there is no attribute @${text}${suggestion(text, family)}`);
    } else {
      skip(attribute.name);
    }
  }
  return read;
}

function isKnown(name: string): name is AttributeName {
  return Object.hasOwn(KNOWN_ATTRIBUTES, name);
}

function checkKind(element: string, value: AttributeValue, kind: ElementKind): void {
  const fits =
    value.kind === KINDS[kind].literal &&
    ('items' in value
      ? value.items.length > 0 && value.items.every((item) => item.kind === 'name')
      : value.text !== '' && (kind !== 'integer' || value.text.length <= 9));
  if (!fits) throw dmdlError(value.at, `${element} must be ${KINDS[kind].described}`);
  if (value.kind === 'string' && value.text.includes('\ufffd')) {
    throw dmdlError(value.at, 'this string is not valid UTF-8');
  }
}
