import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import {
  MAX_NAME_LENGTH,
  IsText,
  RequiredField,
  IsNotBlank,
} from '../../../common/decorators/validation.decorators.js';
import { PatchType } from '../../../common/dto/patch-type.js';
import type { AccountEntity } from '../account.entity.js';
import { ApiVersionProperty, computeVersion } from '../../../common/versions.js';

@ApiSchema({ name: 'AccountBody' })
export class CreateAccountDto {
  @RequiredField('A display name.')
  @IsNotBlank()
  @IsText(MAX_NAME_LENGTH)
  name!: string;
}

@ApiSchema({ name: 'AccountBodyPatch' })
export class UpdateAccountDto extends PatchType(CreateAccountDto) {}

@ApiSchema({ name: 'Account' })
export class AccountResponseDto {
  @ApiProperty() id!: string;
  @ApiProperty() name!: string;
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiVersionProperty() version!: string;
}

export function toAccountResponse({ id, name, createdMs }: AccountEntity): AccountResponseDto {
  return {
    id,
    name,
    created_at: new Date(createdMs).toISOString(),
    version: computeVersion({ id, name }),
  };
}
