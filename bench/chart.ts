import { type Outcome, spreadsOf } from './outcome.js';

const WIDTH = 760;
const LABEL_WIDTH = 300;
const FIGURES_WIDTH = 150;
const ROW_HEIGHT = 22;
const TOP = 48;

/** A longer bar is cut at this ratio. */
const MOST = 3;
const UNIT = (WIDTH - LABEL_WIDTH - FIGURES_WIDTH) / MOST;

const x = (ratio: number): number => Math.round(LABEL_WIDTH + UNIT * Math.min(ratio, MOST));

/** An SVG with a bar for each route from its best table to its worst, and a dot at the geometric mean. */
export function chartOf(outcomes: readonly Outcome[]): string {
  const spreads = spreadsOf(outcomes);
  const height = TOP + ROW_HEIGHT * spreads.length + 8;
  const marks = spreads.flatMap(({ route, tables, best, worst, mean }, index) => {
    const y = TOP + ROW_HEIGHT * index;
    const range =
      tables > 1 ? ` <tspan fill="#666">(${best.toFixed(2)} to ${worst.ratio.toFixed(2)})</tspan>` : '';
    return [
      `<text x="${LABEL_WIDTH - 8}" y="${y + 12}" text-anchor="end">${route.name} <tspan fill="#666">/ ${route.peerName}</tspan></text>`,
      `<rect x="${x(best)}" y="${y + 2}" width="${x(worst.ratio) - x(best)}" height="12" fill="#7fb2dd"/>`,
      `<circle cx="${x(mean)}" cy="${y + 8}" r="4" fill="#17456e"/>`,
      `<text x="${x(MOST) + 12}" y="${y + 12}">${mean.toFixed(2)}×${range}</text>`,
    ];
  });
  const grid = Array.from({ length: MOST + 1 }, (_, ratio) => [
    `<path d="M${x(ratio)} ${TOP - 4}V${height - 8}" stroke="${ratio === 1 ? '#666' : '#ddd'}"/>`,
    `<text x="${x(ratio)}" y="${TOP - 8}" text-anchor="middle" fill="#666">${ratio === 1 ? 'peer' : `${ratio}×`}</text>`,
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    `<text x="8" y="18" font-weight="bold">Wall time as a multiple of the peer's: best to worst table, and the geometric mean. Left is faster.</text>`,
    ...grid.flat(),
    ...marks,
    '</svg>\n',
  ].join('\n');
}
