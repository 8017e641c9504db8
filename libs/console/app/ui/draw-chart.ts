import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';

export interface ChartData {
  type: 'bars' | 'lines';
  /** The x axis: one label for each value of a series. They are evenly spaced. */
  categories: string[];
  /** Up to four. */
  series: { label: string; values: (number | null)[] }[];
  /** Formats a value for the y axis and the legend. */
  formatValue(value: number): string;
  /** The allowed distances between ticks of the y axis. By default, round integers. */
  tickSteps?: number[];
}

const SERIES_COLORS = ['--accent', '--good', '--warn', '--bad'];
const INTEGER_STEPS = Array.from({ length: 12 }, (_, power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
).flat();
const HEIGHT_EM = 16;
const TICK_LENGTH_EM = 0.4;
const MAX_LABEL_LINE_COUNT = 3;
/** The share of a category's width that its bars fill. */
const BAR_GROUP_WIDTH = 0.7;
/** With fewer categories, the axis is padded so that bars stay narrow. */
const MIN_CATEGORY_COUNT = 3;

function createGroupedBars(
  seriesCount: number,
  categoryCount: number,
): uPlot.Series.PathBuilder | undefined {
  const width = BAR_GROUP_WIDTH / seriesCount;
  const getOffsets = (_plot: uPlot, seriesIndex: number): number[] =>
    Array.from(
      { length: categoryCount },
      (_, index) => index - BAR_GROUP_WIDTH / 2 + (seriesIndex - 1) * width,
    );
  return uPlot.paths.bars?.({
    disp: { x0: { unit: 1, values: getOffsets }, size: { unit: 1, values: () => [width] } },
  });
}

/** A value between two gaps has no line segment, so it is drawn as a point. */
function findIsolatedIndexes({ data }: uPlot, seriesIndex: number): number[] {
  const values = Array.from(data[seriesIndex] ?? []);
  const isGap = (index: number): boolean => typeof values[index] !== 'number';
  return [...values.keys()].filter(
    (index) => !isGap(index) && isGap(index - 1) && isGap(index + 1),
  );
}

/** Draws into `container`, following its width and the color scheme, until `signal` aborts. */
export function drawChart(container: HTMLElement, chart: ChartData, signal: AbortSignal): void {
  const { type, categories, series, formatValue, tickSteps = INTEGER_STEPS } = chart;
  const style = getComputedStyle(container);
  const getColor =
    (name = '--accent') =>
    (): string =>
      style.getPropertyValue(name);
  const emPx = parseFloat(style.fontSize);
  const getSize = (): { width: number; height: number } => ({
    width: container.clientWidth,
    height: HEIGHT_EM * emPx,
  });
  const getTextWidth = (lines: string[]): number =>
    (1 + 0.55 * Math.max(0, ...lines.map(({ length }) => length))) * emPx;
  const axis = {
    stroke: getColor('--muted'),
    font: `${Math.round(0.9 * emPx)}px ${style.fontFamily}`,
    grid: { stroke: getColor('--line'), width: 1 },
    ticks: { show: false },
  };
  const wordLists = categories.map((category) => category.split(' '));
  const lineCount = Math.min(
    MAX_LABEL_LINE_COUNT,
    Math.max(1, ...wordLists.map(({ length }) => length)),
  );
  const labelLines = wordLists.map((words) =>
    words.length > lineCount
      ? [words.slice(0, 1 - lineCount).join(' '), ...words.slice(1 - lineCount)]
      : words,
  );
  const labelWidth = getTextWidth(labelLines.flat());
  const hasRoomForPadding = container.clientWidth > (MIN_CATEGORY_COUNT + 1) * labelWidth;
  const padding = hasRoomForPadding
    ? Math.max(1, MIN_CATEGORY_COUNT + 1 - categories.length) / 2
    : 0.5;

  const plot = new uPlot(
    {
      ...getSize(),
      cursor: { y: false, drag: { x: false, y: false }, points: { show: type === 'lines' } },
      scales: {
        x: { time: false, range: () => [-padding, categories.length - 1 + padding] },
        y: { range: (_plot, _min, max) => [0, Math.max(1, 1.1 * (max ?? 0))] },
      },
      axes: [
        {
          ...axis,
          grid: { show: false },
          // In a narrow plot only some categories are labelled, so a tick marks which.
          ticks: {
            stroke: axis.stroke,
            width: 1,
            size: TICK_LENGTH_EM * emPx,
            filter: (_plot, ticks) => ticks.map((index) => (index in categories ? index : null)),
          },
          incrs: INTEGER_STEPS,
          space: Math.min(labelWidth, container.clientWidth / 3),
          size: (1 + TICK_LENGTH_EM + 1.35 * lineCount) * emPx,
          values: (_plot, ticks) => ticks.map((index) => labelLines[index]?.join('\n') ?? ''),
        },
        {
          ...axis,
          incrs: tickSteps,
          space: 2.5 * emPx,
          size: (_plot, labels) => getTextWidth(labels ?? []),
          values: (_plot, ticks) => ticks.map(formatValue),
        },
      ],
      series: [
        { label: ' ', value: (_plot, index) => categories[index] ?? '' },
        ...series.map(({ label }, index) => ({
          label,
          stroke: getColor(SERIES_COLORS[index]),
          value: (_plot: uPlot, value: number | null) => (value === null ? '' : formatValue(value)),
          ...(type === 'lines'
            ? { width: 2, points: { show: false, filter: findIsolatedIndexes } }
            : {
                width: 0,
                fill: getColor(SERIES_COLORS[index]),
                points: { show: false },
                paths: createGroupedBars(series.length, categories.length),
              }),
        })),
      ],
    },
    [categories.map((_, index) => index), ...series.map(({ values }) => values)],
    container,
  );

  const observer = new ResizeObserver(() => plot.setSize(getSize()));
  observer.observe(container);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plot.redraw(), {
    signal,
  });
  signal.addEventListener('abort', () => {
    observer.disconnect();
    plot.destroy();
  });
}
