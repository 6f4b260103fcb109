import { nameOf } from './benchmarks.js';
import type { Outcome } from './report.js';

const WIDTH = 760;
const LABEL_WIDTH = 380;
const ROW_HEIGHT = 22;
const TOP = 44;

/** A longer bar is cut at this ratio. */
const MOST = 3;
const UNIT = (WIDTH - LABEL_WIDTH - 50) / MOST;

const x = (ratio: number): number => Math.round(LABEL_WIDTH + UNIT * Math.min(ratio, MOST));

/** An SVG with a bar for each route's time as a multiple of its peer's. */
export function chartOf(outcomes: readonly Outcome[]): string {
  const rows = outcomes.flatMap(({ benchmark, measurements }) =>
    measurements?.peer
      ? [{ benchmark, ratio: measurements.windlass.seconds / measurements.peer.seconds }]
      : [],
  );
  const height = TOP + ROW_HEIGHT * rows.length + 8;
  const marks = rows.flatMap(({ benchmark, ratio }, index) => {
    const y = TOP + ROW_HEIGHT * index;
    return [
      `<text x="${LABEL_WIDTH - 8}" y="${y + 12}" text-anchor="end">${nameOf(benchmark)} <tspan fill="#666">/ ${benchmark.route.peerName}</tspan></text>`,
      `<rect x="${LABEL_WIDTH}" y="${y}" width="${x(ratio) - LABEL_WIDTH}" height="16" fill="#7fb2dd"/>`,
      `<text x="${WIDTH - 6}" y="${y + 12}" text-anchor="end">${ratio.toFixed(2)}×</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="8" y="18" font-weight="bold">Wall time as a multiple of the peer's. Shorter is faster.</text>`,
    ...marks,
    `<path d="M${x(1)} ${TOP - 4}V${height - 8}" stroke="#666" stroke-dasharray="2 3"/>`,
    `<text x="${x(1)}" y="${TOP - 8}" text-anchor="middle" fill="#666">peer</text>`,
    '</svg>\n',
  ].join('\n');
}
