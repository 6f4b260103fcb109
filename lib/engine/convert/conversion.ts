import { WindlassError } from '../../core/errors.js';
import { Zone } from '../../core/time/zone.js';
import type { SourceOptions, TargetOptions } from '../../core/options/definitions.js';
import type { Conversion } from './converter.js';

export type ConversionOptions = Pick<TargetOptions, 'round' | 'cutFractions' | 'nonFinite' | 'zone'>;

export function conversionOptionsOf({
  round,
  cutFractions,
  nonFinite,
  zone,
}: TargetOptions): ConversionOptions {
  return { round, cutFractions, nonFinite, zone };
}

export function conversionOf(source: SourceOptions, target: ConversionOptions): Conversion {
  const zone = target.zone ?? source.zone;
  if (zone !== (source.zone ?? zone))
    throw new WindlassError('USAGE', 'the source and the target name different zones');
  return {
    round: target.round,
    cutFractions: target.cutFractions,
    nonFinite: target.nonFinite,
    invalidDates: source.invalidDates,
    zone: zone === undefined ? undefined : new Zone(zone),
  };
}
