import type { VNode } from 'preact';
import { useRouteParameter } from '../route.js';
import { SearchField } from './search-field.js';

function toInstant(localDateTime: string): string | undefined {
  const timeMs = Date.parse(localDateTime);
  return Number.isNaN(timeMs) ? undefined : new Date(timeMs).toISOString();
}

/** The `from` and `to` query parameters that `TimeRangeFilter` has selected. */
export function useTimeRange(): { from?: string; to?: string } {
  const [from] = useRouteParameter('from');
  const [to] = useRouteParameter('to');
  return { from: toInstant(from), to: toInstant(to) };
}

interface FilterProps {
  label: string;
  /** The route parameter that holds the value. */
  name: string;
  onChange?(): void;
}

function TimeFilter({ label, name, onChange }: FilterProps): VNode {
  const [value, setValue] = useRouteParameter(name);
  return (
    <label>
      {label}
      <input
        type="datetime-local"
        max="9999-12-31T23:59"
        value={value}
        onInput={(event) => {
          setValue(event.currentTarget.value);
          onChange?.();
        }}
      />
    </label>
  );
}

/** Two times in the browser's time zone, for a `.filter-bar`. */
export function TimeRangeFilter({ onChange }: Pick<FilterProps, 'onChange'>): VNode {
  return (
    <>
      <TimeFilter label="From" name="from" onChange={onChange} />
      <TimeFilter label="Before" name="to" onChange={onChange} />
    </>
  );
}

/** A menu for a `.filter-bar`. `options` has labels by value. */
export function SelectFilter(props: FilterProps & { options?: Record<string, string> }): VNode {
  const { label, name, options, onChange } = props;
  const [value, setValue] = useRouteParameter(name);
  return (
    <label>
      {label}
      <select
        value={value}
        onChange={(event) => {
          setValue(event.currentTarget.value);
          onChange?.();
        }}
      >
        {Object.entries({ '': 'All', ...(value && { [value]: value }), ...options }).map(
          ([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ),
        )}
      </select>
    </label>
  );
}

/** A search field for a `.filter-bar`. */
export function TextFilter({
  label,
  name,
  placeholder,
}: Omit<FilterProps, 'onChange'> & { placeholder: string }): VNode {
  const [value, setValue] = useRouteParameter(name);
  return (
    <label>
      {label}
      <SearchField label={label} placeholder={placeholder} value={value} onChange={setValue} />
    </label>
  );
}
