import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { ChartData } from './draw-chart.js';
import { ErrorMessage } from './states.js';

export const DURATION_STEPS_S = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400, 604_800,
];

/** A bar or line chart. uPlot is loaded when the first one is shown. */
export function Chart({ title, ...data }: ChartData & { title: string }): VNode {
  const container = useRef<HTMLDivElement>(null);
  const [hasFailed, setFailed] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    import('./draw-chart.js').then(
      ({ drawChart }) => {
        if (container.current && !controller.signal.aborted)
          drawChart(container.current, data, controller.signal);
      },
      () => setFailed(true),
    );
    return () => controller.abort();
    // Each poll returns new objects, and a redraw would drop the reader's cursor.
  }, [JSON.stringify(data)]);
  return (
    <figure class="chart">
      <figcaption>{title}</figcaption>
      <ErrorMessage>
        {hasFailed ? 'The plot could not be loaded. Reload the page.' : undefined}
      </ErrorMessage>
      <div ref={container} role="img" aria-label={title} />
    </figure>
  );
}
