import type { VNode } from 'preact';

interface Props {
  label: string;
  placeholder?: string;
  value: string;
  onChange(value: string): void;
}

export function SearchField({ label, placeholder = 'Search', value, onChange }: Props): VNode {
  return (
    <input
      class="search"
      type="search"
      aria-label={label}
      placeholder={placeholder}
      maxLength={128}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  );
}
