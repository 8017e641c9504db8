import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import { Matches, ValidateBy } from 'class-validator';
import {
  IsIntegerInRange,
  IsNotBlank,
  IsText,
  MAX_NAME_LENGTH,
  MAX_URL_LENGTH,
  OptionalField,
  RequiredField,
  toValidationOptions,
} from '../../../common/decorators/validation.decorators.js';
import { parseDto } from '../../../common/dto/parse-dto.js';
import { omitUndefined } from '../../../common/omit-undefined.js';
import { DAY_S } from '../../../infrastructure/config/read-settings.js';
import type { GateSettings } from '../workspace.entity.js';

const MAX_MESSAGE_LENGTH = 1000;

/** Every visitor receives the URL, so it must have no credentials. */
function isPublicWebUrl(value: unknown): boolean {
  const url = typeof value === 'string' && /^https?:\/\/\S+$/i.test(value) && URL.parse(value);
  return Boolean(url && !url.username && !url.password);
}

@ApiSchema({ name: 'Gate' })
export class GateSettingsDto implements GateSettings {
  @RequiredField("The waiting page's heading.")
  @IsNotBlank()
  @IsText(MAX_NAME_LENGTH)
  title!: string;

  @OptionalField('Plain text below the title.')
  @IsText(MAX_MESSAGE_LENGTH)
  message?: string;

  @OptionalField('An image that visitors can load without passing the gate.')
  @ValidateBy(
    { name: 'isPublicWebUrl', validator: { validate: isPublicWebUrl } },
    toValidationOptions('an http or https URL without credentials'),
  )
  @IsText(MAX_URL_LENGTH)
  logo_url?: string;

  @OptionalField("The color of the waiting page's progress bar and border.")
  @Matches(/^#([\da-f]{3}){1,2}$/i, toValidationOptions('a hexadecimal color, such as #0b6e3f'))
  @ApiProperty({ example: '#0b6e3f' })
  accent_color?: string;

  @OptionalField("The time without a request after which a visitor's session ends.")
  @IsIntegerInRange(1, DAY_S)
  session_idle_s = 300;
}

/** Validates the `gate` field of a workspace body, and applies its defaults. */
export function parseGateSettings(fields: object): GateSettings {
  const settings = parseDto(GateSettingsDto, { ...fields }, { fieldPrefix: 'gate.' });
  return omitUndefined({ ...settings }) as GateSettings;
}
