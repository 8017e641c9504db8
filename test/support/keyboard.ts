import type { Locator } from 'playwright-core';

const MAX_TAB_PRESSES = 80;

/** Presses Tab until `target` has focus, and throws if the keyboard cannot reach it. */
export async function tabTo(target: Locator) {
  const element = await target.elementHandle();
  for (let count = 0; count < MAX_TAB_PRESSES; count++) {
    if (await element!.evaluate((node) => node.matches(':focus'))) return;
    await target.page().keyboard.press('Tab');
  }
  throw new Error(`${target} has no focus after ${MAX_TAB_PRESSES} presses of Tab.`);
}

export async function activateByKeyboard(target: Locator) {
  await tabTo(target);
  await target.page().keyboard.press('Enter');
}

/** `true` ticks a checkbox. A select takes the start of an option's label. */
export type ControlValue = string | true;

/** Sets a form control, by keyboard alone if `useKeyboard` is set. */
export async function setControl(control: Locator, value: ControlValue, useKeyboard = false) {
  const { keyboard } = control.page();
  if (value === true) {
    return useKeyboard ? tabTo(control).then(() => keyboard.press('Space')) : control.check();
  }
  const isSelect = await control.evaluate((node) => node.matches('select'));
  if (isSelect) {
    const option = control.locator('option', { hasText: value }).first();
    const optionValue = await option.getAttribute('value');
    if (!useKeyboard) return void (await control.selectOption(optionValue));
    await tabTo(control);
    return keyboard.type(value);
  }
  if (!useKeyboard) return control.fill(value);
  await tabTo(control);
  await keyboard.press('ControlOrMeta+A');
  return keyboard.insertText(value);
}
