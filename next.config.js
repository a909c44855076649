import createNextIntlPlugin from "next-intl/plugin";

export default createNextIntlPlugin("./i18n/request.ts")({
  poweredByHeader: false,
  // Compression would hold back the lines of a live log.
  compress: false,
  // `npm test` checks types; doing it again would slow every first start.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
});
