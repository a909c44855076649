import NextLink from "next/link";
import type { ComponentProps, ReactNode } from "react";

/** Every page is rendered on request, so fetching ahead would only have the server render each link in sight. */
export function Link(props: ComponentProps<typeof NextLink>): ReactNode {
  return <NextLink prefetch={false} {...props} />;
}
