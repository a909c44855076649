import { chromium, type Page } from "@playwright/test";
import which from "which";
import type { Installation } from "./installation";

/** A page that is signed in, with an empty cache. */
export async function withPage<T>(
  { url, cookie }: Installation,
  work: (page: Page) => Promise<T>,
): Promise<T> {
  const browser = await chromium.launch({
    executablePath:
      which.sync("chromium", { nothrow: true }) ??
      which.sync("chromium-headless-shell", { nothrow: true }) ??
      undefined,
  });
  try {
    const context = await browser.newContext({ baseURL: url, viewport: { width: 1280, height: 860 } });
    await context.addCookies(
      cookie
        .split("; ")
        .map((pair) => pair.split("="))
        .map(([name = "", value = ""]) => ({ name, value, url })),
    );
    // tsx wraps named functions in a helper, which the functions that are sent to the page would lack.
    await context.addInitScript("globalThis.__name = (value) => value");
    return await work(await context.newPage());
  } finally {
    await browser.close();
  }
}

/** Milliseconds from pressing a button until a text is on the page, by the page's own clock. */
export function fromPressTo(page: Page, button: string, text: string): Promise<number> {
  return page.getByRole("button", { name: button, exact: true }).evaluate(
    (element: HTMLElement, text) =>
      new Promise<number>((resolve, reject) => {
        const start = performance.now();
        setTimeout(() => reject(new Error(`"${text}" never came`)), 60_000);
        new MutationObserver(
          () =>
            document.querySelector("main")?.textContent?.includes(text) && resolve(performance.now() - start),
        ).observe(document.body, { subtree: true, childList: true, characterData: true });
        element.click();
      }),
    text,
  );
}
