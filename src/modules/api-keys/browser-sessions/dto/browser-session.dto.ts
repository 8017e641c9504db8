import { ApiProperty, ApiSchema } from '@nestjs/swagger';
import {
  IsIntegerInRange,
  IsText,
  OptionalField,
} from '../../../../common/decorators/validation.decorators.js';
import { MAX_SUBJECT_LENGTH } from '../../../auth/principal.js';
import { MAX_PRIORITY } from '../../../workspaces/dto/workspace.dto.js';
import { WorkspaceScopedDto } from '../../../../common/dto/workspace-scoped.dto.js';

@ApiSchema({ name: 'BrowserSessionBody' })
export class CreateBrowserSessionDto extends WorkspaceScopedDto {
  @OptionalField('Your own id for the user. Joins are limited per subject.')
  @IsText(MAX_SUBJECT_LENGTH)
  subject?: string;

  @OptionalField("The priority of its tickets, up to the workspace's `max_priority`.")
  @IsIntegerInRange(0, MAX_PRIORITY)
  priority?: number;

  @OptionalField('How long it lasts. It should outlast the wait.')
  @IsIntegerInRange(1, 86_400)
  ttl_s = 3600;
}

@ApiSchema({ name: 'BrowserSession' })
export class BrowserSessionResponseDto {
  @ApiProperty() token!: string;
  @ApiProperty({ format: 'date-time' }) expires_at!: string;
}
