import type { VNode } from 'preact';
import type { IssuerResponseDto } from '../../../../src/modules/issuers/dto/issuer.dto.js';
import { formatCount } from '../../shared/format.js';
import { openDeleteDialog, openEditDialog } from '../forms/resource-dialogs.js';
import { useNames } from '../names.js';
import { ACCOUNTS_PATH, ISSUERS_PATH, WORKSPACES_PATH } from '../paths.js';
import { navigateTo } from '../route.js';
import { DescriptionList } from '../ui/badges.js';
import { PageHeading, Panel } from '../ui/headings.js';
import { ResourceLink } from '../ui/resource-link.js';
import { ResourcePage } from '../ui/resource-page.js';
import { toIssuerBody, useIssuerFields } from './issuer-fields.js';

const BACK: [string, string] = ['Issuers', 'issuers'];

function toFormValues(issuer: IssuerResponseDto): object {
  const keySource = issuer.jwks ? 'jwks' : 'jwks_url';
  return { ...issuer, is_restricted: issuer.workspace_ids !== null, key_source: keySource };
}

function IssuerView({ issuer, path }: { issuer: IssuerResponseDto; path: string }): VNode {
  const accounts = useNames(ACCOUNTS_PATH);
  const workspaces = useNames(`${WORKSPACES_PATH}?account_id=${issuer.account_id}`);
  const editIssuer = (): void =>
    openEditDialog({
      title: 'Edit issuer',
      path,
      resource: issuer,
      fields: useIssuerFields,
      toValues: toFormValues,
      toBody: toIssuerBody,
    });
  const deleteIssuer = (): void =>
    openDeleteDialog({
      name: issuer.issuer,
      description: 'Its tokens stop working at once, also for users who are waiting.',
      path,
      resource: issuer,
      onSuccess: () => navigateTo('issuers'),
    });
  const workspaceLinks = issuer.workspace_ids?.map((id) => (
    <p key={id}>
      <ResourceLink section="workspaces" id={id} names={workspaces} />
    </p>
  ));

  return (
    <>
      <PageHeading title={issuer.issuer} back={BACK} note={<code>{issuer.id}</code>}>
        <button onClick={editIssuer}>Edit</button>
        <button class="danger" onClick={deleteIssuer}>
          Delete
        </button>
      </PageHeading>
      <div class="card">
        <DescriptionList
          items={{
            Account: <ResourceLink section="accounts" id={issuer.account_id} names={accounts} />,
            Audience: issuer.audience,
            Workspaces: workspaceLinks ?? 'All of the account’s',
            'Key set URL': issuer.jwks_url,
            'Joins a minute': formatCount(issuer.joins_per_minute),
          }}
        />
      </div>
      {issuer.jwks && (
        <Panel title="Key set">
          <pre>{JSON.stringify(issuer.jwks, null, 2)}</pre>
        </Panel>
      )}
    </>
  );
}

export function IssuerPage({ id }: { id: string }): VNode {
  const path = `${ISSUERS_PATH}/${id}`;
  return (
    <ResourcePage<IssuerResponseDto> path={path} noun="issuer" back={BACK}>
      {(issuer) => <IssuerView issuer={issuer} path={path} />}
    </ResourcePage>
  );
}
