import type { ReactNode } from "react";
import { useHydrated } from "@/components/data/use-hydrated";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import type { FormValues } from "@/lib/platform/input";

interface Props {
  title: string;
  submit: string;
  action: {
    isPending: boolean;
    isSuccess: boolean;
    error: Error | null;
    mutate(values: FormValues): void;
  };
  children: ReactNode;
}

export function AuthForm({ title, submit, action, children }: Props): ReactNode {
  const hydrated = useHydrated();
  return (
    // POST, so that no password can reach the address bar before the script has loaded.
    <form
      method="post"
      noValidate
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        action.mutate(Object.fromEntries(new FormData(event.currentTarget)));
      }}
    >
      <h1 className="text-lg font-semibold">{title}</h1>
      {children}
      <ProblemNotice error={action.error} />
      <Button
        type="submit"
        variant="primary"
        className="w-full"
        disabled={!hydrated}
        busy={action.isPending || action.isSuccess}
      >
        {submit}
      </Button>
    </form>
  );
}
