import type { ComponentProps, ReactNode, SyntheticEvent } from "react";

/** Slipway checks what was typed itself, and no form loads a page. */
export function Form({
  onSubmit,
  ...form
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit?(): void }): ReactNode {
  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    // A dialog's form lies inside the page's, as far as React's events go.
    event.stopPropagation();
    onSubmit?.();
  }
  return <form noValidate onSubmit={submit} {...form} />;
}
