import { type ComponentProps, type ReactNode, type SyntheticEvent, useEffect, useState } from "react";
import { createPortal } from "react-dom";

const REASON_WIDTH = 264;
const MARGIN = 8;

/** A button that does nothing, and says why on hover, focus or touch. A `disabled` one would get none of these events. */
export function BlockedButton({
  reason,
  ...button
}: ComponentProps<"button"> & { reason: string }): ReactNode {
  const [anchor, setAnchor] = useState<DOMRect>();
  const show = ({ currentTarget }: SyntheticEvent): void => setAnchor(currentTarget.getBoundingClientRect());
  const hide = (): void => setAnchor(undefined);
  useEffect(() => {
    const listening = new AbortController();
    for (const type of anchor ? ["wheel", "touchmove", "pointerdown", "keydown", "resize"] : [])
      addEventListener(type, () => setAnchor(undefined), { signal: listening.signal, passive: true });
    return () => listening.abort();
  }, [anchor]);
  return (
    <>
      <button
        {...button}
        aria-disabled
        aria-description={reason}
        onMouseEnter={show}
        // A browser can follow a tap with a `mouseleave`.
        onMouseLeave={({ currentTarget }) => currentTarget !== document.activeElement && hide()}
        onFocus={show}
        onBlur={hide}
        onClick={(event) => {
          // A submit button would send its form.
          event.preventDefault();
          show(event);
        }}
      />
      {anchor &&
        createPortal(
          <p
            role="tooltip"
            className="pointer-events-none absolute z-50 panel px-2.5 py-1.5 text-xs shadow-lg"
            style={{
              maxWidth: REASON_WIDTH,
              top: scrollY + anchor.bottom + 4,
              left: Math.max(MARGIN, Math.min(anchor.left, innerWidth - REASON_WIDTH - MARGIN)),
            }}
          >
            {reason}
          </p>,
          document.body,
        )}
    </>
  );
}
