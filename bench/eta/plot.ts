import { max, nice } from 'd3-array';
import { findBestBaseline, computeMeanErrorS, type Method, type Outcome } from './scores.js';

const PANEL_SIZE = 220;
const MARGIN = 50;
const MAX_POINTS = 200;
const ANTEROOM_COLOUR = '#0969da';
const BASELINE_COLOUR = '#bc4c00';

/** Renders an SVG scatter plot of estimated against actual waits, with one panel per scenario. */
export function renderPlot(results: { name: string; outcomes: Outcome[] }[]): string {
  const width = results.length * (PANEL_SIZE + MARGIN) + MARGIN / 2;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${PANEL_SIZE + 2 * MARGIN}" font-family="sans-serif" font-size="11">`,
    '<title>Estimated against actual waits</title>',
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...results.flatMap(({ name, outcomes }, index) => [
      `<g transform="translate(${MARGIN + index * (PANEL_SIZE + MARGIN)} ${MARGIN})">`,
      ...renderPanel(name, outcomes),
      '</g>',
    ]),
    '</svg>\n',
  ].join('\n');
}

function renderPanel(name: string, outcomes: Outcome[]): string[] {
  const baseline = findBestBaseline(outcomes);
  const plottedOutcomes = outcomes.filter(
    (_, index) => index % Math.ceil(outcomes.length / MAX_POINTS) === 0,
  );
  const maxWaitS =
    max(
      plottedOutcomes.flatMap(({ waitedS, estimatedS }) => [
        waitedS,
        estimatedS.Anteroom,
        estimatedS[baseline] ?? 0,
      ]),
    ) ?? 1;
  const [, limitS] = nice(0, maxWaitS, 8);
  const toPixels = (seconds = 0): number => Math.round((PANEL_SIZE * seconds) / limitS);

  const renderSeries = (method: Method, colour: string, legendY: number): string[] => {
    const points = plottedOutcomes.map(
      (outcome) =>
        `M${toPixels(outcome.waitedS)} ${PANEL_SIZE - toPixels(outcome.estimatedS[method])}h0`,
    );
    const errorS = computeMeanErrorS(outcomes, method).toFixed(0);
    return [
      `<path d="${points.join('')}" stroke="${colour}" stroke-width="3" stroke-linecap="round" opacity=".7"/>`,
      `<text x="${PANEL_SIZE}" y="${legendY}" text-anchor="end" fill="${colour}">${method}: off by ${errorS} s</text>`,
    ];
  };
  return [
    `<text y="-8" font-size="13" font-weight="bold">${name}</text>`,
    `<path d="M0 0V${PANEL_SIZE}H${PANEL_SIZE}M0 ${PANEL_SIZE}L${PANEL_SIZE} 0" fill="none" stroke="#999"/>`,
    ...renderSeries(baseline, BASELINE_COLOUR, -8),
    ...renderSeries('Anteroom', ANTEROOM_COLOUR, -22),
    `<text x="-4" y="10" text-anchor="end">${limitS}</text>`,
    `<text x="-4" y="${PANEL_SIZE + 14}" text-anchor="end">0</text>`,
    `<text x="${PANEL_SIZE}" y="${PANEL_SIZE + 14}" text-anchor="end">${limitS}</text>`,
    `<text x="${PANEL_SIZE / 2}" y="${PANEL_SIZE + 20}" text-anchor="middle">actual wait (s)</text>`,
    `<text transform="rotate(-90)" x="${-PANEL_SIZE / 2}" y="-12" text-anchor="middle">estimated (s)</text>`,
  ];
}
