import { IsId, OptionalField } from '../decorators/validation.decorators.js';

/** Declares `workspace_id` in the body of a workspace-scoped route, so that it is not rejected. */
export class WorkspaceScopedDto {
  @OptionalField('The workspace to act for, if the credential is not bound to one.')
  @IsId()
  workspace_id?: string;
}
