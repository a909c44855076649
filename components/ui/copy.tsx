"use client";

import { Check, Copy } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "./button";

export function CopyButton({
  text,
  label,
}: {
  text: () => string | Promise<string>;
  label?: string;
}): ReactNode {
  const t = useTranslations("common");
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    // The browser's own clipboard API is missing on plain HTTP, where many installations start.
    const { default: copyToClipboard } = await import("copy-to-clipboard");
    setCopied(await copyToClipboard(await text()));
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <Button
      small
      variant="quiet"
      icon={copied ? Check : Copy}
      aria-label={copied ? t("copied") : (label ?? t("copy"))}
      onClick={() => void copy()}
    >
      {label}
    </Button>
  );
}

export function Copyable({ children }: { children: string }): ReactNode {
  return (
    <span className="inline-flex max-w-full items-center gap-1">
      <code className="text-xs wrap-anywhere">{children}</code>
      <CopyButton text={() => children} />
    </span>
  );
}

export function CodeBlock({ children }: { children: string }): ReactNode {
  return (
    <div className="flex items-start justify-between gap-2 rounded-md border bg-sunken py-1 pr-1 pl-3">
      <pre className="min-w-0 py-1.5 text-xs wrap-anywhere whitespace-pre-wrap">{children}</pre>
      <CopyButton text={() => children} />
    </div>
  );
}

export function ShownOnce({ help, secret }: { help: string; secret: string }): ReactNode {
  return (
    <>
      <p>{help}</p>
      <CodeBlock>{secret}</CodeBlock>
    </>
  );
}
