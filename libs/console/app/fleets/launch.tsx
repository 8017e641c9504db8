import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { FleetResponseDto } from '../../../../src/modules/fleets/dto/fleet.dto.js';
import { formatCount } from '../../shared/format.js';
import { formatCountdown } from '../../shared/i18n/formats.js';
import { StatTiles } from '../ui/stat-tiles.js';

const TICK_MS = 1000;

/** The countdown to `opens_at` and the live admission rate, for a fleet with either setting. */
export function LaunchStats({ fleet }: { fleet: FleetResponseDto }): VNode {
  const { opens_at: opensAt, admissions_per_minute: rateLimit, stats } = fleet;
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const remainingS = Math.ceil((Date.parse(opensAt ?? '') - nowMs) / 1000);
  const openingTime = new Date(opensAt ?? 0).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'short',
  });
  return (
    <StatTiles
      items={{
        ...(opensAt && {
          Opening:
            remainingS > 0
              ? [formatCountdown(remainingS), `until ${openingTime}`]
              : ['Open', `since ${openingTime}`],
        }),
        'Admission rate': [
          formatCount(stats.admitted_last_minute ?? 0),
          `in the last minute${rateLimit === null ? '' : `, of at most ${formatCount(rateLimit)}`}`,
        ],
      }}
    />
  );
}
