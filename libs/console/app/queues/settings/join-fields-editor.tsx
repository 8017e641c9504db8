import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type {
  JoinFieldDto,
  JoinFieldSetting,
} from '../../../../../src/modules/walk-in/queues/dto/join-field.dto.js';
import { formatLabel } from '../../../shared/format.js';
import { type EditorProps, FieldInputError } from '../../forms/fields.js';

const MAX_FIELD_COUNT = 10;
const MAX_NAME_LENGTH = 64;
const TYPE_LABELS = { text: 'Text', tel: 'Phone number', email: 'Email address' };

/** A new row has a blank `name`. A stored one keeps its name, which is its key in `metadata`. */
type Row = JoinFieldDto;

export function toJoinFieldRows(settings: JoinFieldSetting[]): Row[] {
  const rows = settings.map((setting): Row => {
    const field = typeof setting === 'string' ? { name: setting } : setting;
    return { label: formatLabel(field.name), type: 'text', required: false, ...field };
  });
  // A queue that was stored before names had to be unique can repeat one.
  return [...new Map(rows.map((row) => [row.name, row])).values()];
}

export function parseJoinFields(json: string): Row[] {
  const rows = (JSON.parse(json) as Row[]).map((row) => {
    const label = row.label.trim();
    return { ...row, label, name: row.name || label.toLowerCase().replaceAll(/\s+/g, '_') };
  });
  for (const [index, { name, label }] of rows.entries()) {
    if (label === '') throw new FieldInputError(`has a blank question in row ${index + 1}`);
    const isRepeat = (other: Row): boolean =>
      other.name === name || other.label.toLowerCase() === label.toLowerCase();
    if (rows.slice(0, index).some(isRepeat)) throw new FieldInputError(`has “${label}” twice`);
  }
  return rows;
}

export function JoinFieldsEditor({ value: rows, isInvalid, onChange }: EditorProps<Row[]>): VNode {
  const container = useRef<HTMLDivElement>(null);
  const updateRow = (index: number, change: Partial<Row>): void =>
    onChange(rows.map((row, other) => (other === index ? { ...row, ...change } : row)));

  // Adding or removing a row can unmount the focused button.
  const nextFocusSelector = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (nextFocusSelector.current)
      container.current?.querySelector<HTMLElement>(nextFocusSelector.current)?.focus();
    nextFocusSelector.current = undefined;
  }, [rows.length]);

  function replaceRows(next: Row[], focusSelector: string): void {
    nextFocusSelector.current = focusSelector;
    onChange(next);
  }
  const addRow = (): void =>
    replaceRows(
      [...rows, { name: '', label: '', type: 'text', required: false }],
      '.row:last-of-type input',
    );

  return (
    <div class="editor" ref={container}>
      {rows.map(({ label, type, required }, index) => (
        <div class="row" key={index}>
          <input
            aria-label={`Question ${index + 1}`}
            aria-invalid={isInvalid}
            value={label}
            maxLength={MAX_NAME_LENGTH}
            onInput={(event) => updateRow(index, { label: event.currentTarget.value })}
          />
          <select
            aria-label={`Answer to question ${index + 1}`}
            value={type}
            onInput={(event) =>
              updateRow(index, { type: event.currentTarget.value as Row['type'] })
            }
          >
            {Object.entries(TYPE_LABELS).map(([option, text]) => (
              <option key={option} value={option}>
                {text}
              </option>
            ))}
          </select>
          <label class="check">
            <input
              type="checkbox"
              aria-label={`Question ${index + 1} is required`}
              checked={required}
              onChange={() => updateRow(index, { required: !required })}
            />
            Required
          </label>
          <button
            type="button"
            aria-label={`Remove question ${index + 1}`}
            onClick={() => replaceRows(rows.toSpliced(index, 1), ':scope > button')}
          >
            ✕
          </button>
        </div>
      ))}
      {rows.length < MAX_FIELD_COUNT && (
        <button type="button" onClick={addRow}>
          Add a question
        </button>
      )}
    </div>
  );
}
