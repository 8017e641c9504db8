import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { describeText, isText } from '../../../../common/text.js';

const FIELD_TYPES = ['text', 'tel', 'email'] as const;
const MAX_NAME_LENGTH = 64;
const MAX_LABEL_LENGTH = 128;

@ApiSchema({ name: 'JoinField' })
export class JoinFieldDto {
  @ApiProperty({ description: 'Its key in `metadata`.' }) name!: string;
  @ApiProperty() label!: string;
  @ApiProperty({ enum: FIELD_TYPES }) type!: (typeof FIELD_TYPES)[number];
  @ApiProperty() required!: boolean;
}

/** An item of `join_fields`. A name alone is an optional text field. */
export type JoinFieldSetting = string | (Pick<JoinFieldDto, 'name'> & Partial<JoinFieldDto>);

const nameSchema = { type: 'string', minLength: 1, maxLength: MAX_NAME_LENGTH };
const properties = {
  name: nameSchema,
  label: { type: 'string', minLength: 1, maxLength: MAX_LABEL_LENGTH },
  type: { type: 'string', enum: [...FIELD_TYPES] },
  required: { type: 'boolean' },
};

export const JOIN_FIELDS_SCHEMA = {
  type: 'array' as const,
  items: { oneOf: [nameSchema, { type: 'object', properties, required: ['name'] }] },
};

/** Applies the defaults. A stored list may repeat a name, which yields one field. */
export function toJoinFields(settings: JoinFieldSetting[]): JoinFieldDto[] {
  const fields = settings.map(toObjectForm).map(({ name, label, type, required }) => ({
    name,
    label: label ?? name,
    type: type ?? 'text',
    required: required ?? false,
  }));
  return [...new Map(fields.map((field) => [field.name, field])).values()];
}

/** Why the items of `value` are not valid `join_fields`, or undefined if they are. */
export function findJoinFieldsError(value: unknown): string | undefined {
  const names = new Set<string>();
  for (const [index, item] of (Array.isArray(value) ? value : []).entries()) {
    const field = toObjectForm(item as JoinFieldSetting);
    const error = findFieldError(field);
    if (error) return `item ${index + 1} ${error}`;
    const name = field.name.trim().toLowerCase();
    if (names.has(name)) return `has the name ${JSON.stringify(field.name)} more than once`;
    names.add(name);
  }
  return undefined;
}

function toObjectForm(setting: JoinFieldSetting): Exclude<JoinFieldSetting, string> {
  return typeof setting === 'string' ? { name: setting } : setting;
}

function findFieldError(field: unknown): string | undefined {
  if (typeof field !== 'object' || field === null || Array.isArray(field)) {
    return 'must be a name, or an object with name, label, type and required';
  }
  const { name, label, type, required, ...others } = field as Record<string, unknown>;
  const [unknownKey] = Object.keys(others);
  if (unknownKey !== undefined)
    return `has the unknown key ${unknownKey.slice(0, MAX_NAME_LENGTH)}`;
  if (!isText(name, MAX_NAME_LENGTH) || !name.trim()) {
    return `must have a name that is ${describeText(MAX_NAME_LENGTH)}`;
  }
  if (label !== undefined && !isText(label, MAX_LABEL_LENGTH)) {
    return `must have a label that is ${describeText(MAX_LABEL_LENGTH)}`;
  }
  if (type !== undefined && !FIELD_TYPES.includes(type as JoinFieldDto['type'])) {
    return `must have a type that is one of ${FIELD_TYPES.join(', ')}`;
  }
  if (required !== undefined && typeof required !== 'boolean') {
    return 'must have required set to true or false';
  }
  return undefined;
}
