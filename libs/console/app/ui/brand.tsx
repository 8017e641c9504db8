import type { VNode } from 'preact';
import logo from '../../shared/logo.svg';

export function Brand(): VNode {
  return (
    <p class="brand">
      <img src={logo} alt="" width="26" height="26" /> Anteroom
    </p>
  );
}
