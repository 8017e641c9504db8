import type { VNode } from 'preact';

interface Props {
  label: string;
  /** Labels by value. */
  options: Record<string, string>;
  value: string;
  onChange(value: string): void;
}

export function Filter({ label, options, value, onChange }: Props): VNode {
  return (
    <div class="filter" role="group" aria-label={label}>
      {Object.entries(options).map(([option, text]) => (
        <button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </button>
      ))}
    </div>
  );
}
