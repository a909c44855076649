import createNextIntlPlugin from "next-intl/plugin";

export default createNextIntlPlugin("./app/_server/locale.ts")({
  poweredByHeader: false,

  // `npm test` checks types; doing it again would slow every first start.
  typescript: { ignoreBuildErrors: true },
  // Next would leave it outside the bundle, behind a link that a package cannot carry.
  transpilePackages: ["keyv"],
  // A page that nobody opens then takes no memory.
  experimental: { preloadEntriesOnStart: false },
  turbopack: { root: import.meta.dirname },
});
