import { ApiPropertyOptional, IntersectionType } from '@nestjs/swagger';
import { Allow } from 'class-validator';
import { PageQueryDto } from './page-query.dto.js';
import { SearchQueryDto } from './search-query.dto.js';

/** Declares `?workspace_id=`. The authentication hook validates and resolves it. */
export class WorkspaceQueryDto {
  @ApiPropertyOptional()
  @Allow()
  workspace_id?: string;
}

/** The query of a workspace-scoped list route. */
export class WorkspacePageQueryDto extends IntersectionType(WorkspaceQueryDto, PageQueryDto) {}

export class WorkspaceSearchQueryDto extends IntersectionType(WorkspaceQueryDto, SearchQueryDto) {}
