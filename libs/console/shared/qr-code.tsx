import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { encode } from 'uqr';

/** Black on white in either theme, which is what scanners expect. */
export function QrCode({ url, label }: { url: string; label: string }): VNode {
  const { size, data } = useMemo(() => encode(url, { ecc: 'M', border: 4 }), [url]);
  const squares = data.flatMap((row, y) => row.map((on, x) => (on ? `M${x} ${y}h1v1h-1z` : '')));
  return (
    <svg
      class="qr"
      role="img"
      shape-rendering="crispEdges"
      aria-label={label}
      viewBox={`0 0 ${size} ${size}`}
    >
      <rect width={size} height={size} fill="#fff" />
      <path d={squares.join('')} />
    </svg>
  );
}
