import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CoreV1Api, KubeConfig, PolicyV1Api } from "@kubernetes/client-node";
import { startDaemon } from "./daemon";
import { freePort } from "./ports";

/** A real kube-apiserver and etcd on loopback, without kubelets or controllers. As with ACK, a certificate signs one in. */
export async function startApiServer() {
  const cwd = mkdtempSync(join(tmpdir(), "slipway-kubernetes-"));
  const [port, etcdPort, peerPort] = [await freePort(), await freePort(), await freePort()];
  const subject = ["-subj", "/CN=admin/O=system:masters", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    "openssl",
    [..."req -x509 -newkey rsa:2048 -nodes -days 2 -keyout key.pem -out cert.pem".split(" "), ...subject],
    { cwd, stdio: "ignore" },
  );

  const [cert, key] = ["cert.pem", "key.pem"].map((name) => readFileSync(join(cwd, name), "base64"));
  const kubeconfig = JSON.stringify({
    clusters: [
      { name: "test", cluster: { server: `https://127.0.0.1:${port}`, "certificate-authority-data": cert } },
    ],
    users: [{ name: "test", user: { "client-certificate-data": cert, "client-key-data": key } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  });
  const config = new KubeConfig();
  config.loadFromString(kubeconfig);
  const core = config.makeApiClient(CoreV1Api);

  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const stopEtcd = await startDaemon(
    "etcd",
    [
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=http://127.0.0.1:${peerPort}`,
    ],
    { cwd, probe: () => fetch(`${etcdUrl}/version`) },
  );
  const stopApiServer = await startDaemon(
    "kube-apiserver",
    `--etcd-servers=${etcdUrl} --secure-port=${port} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
    --tls-cert-file=cert.pem --tls-private-key-file=key.pem --client-ca-file=cert.pem --authorization-mode=RBAC
    --service-account-key-file=key.pem --service-account-signing-key-file=key.pem --service-account-issuer=test
    --service-cluster-ip-range=10.96.0.0/24 --disable-admission-plugins=ServiceAccount`.split(/\s+/),
    { cwd, probe: () => core.readNamespace({ name: "default" }) },
  );

  return {
    kubeconfig,
    core,
    policy: config.makeApiClient(PolicyV1Api),
    async stop() {
      await Promise.all([stopApiServer(), stopEtcd()]);
      rmSync(cwd, { recursive: true, force: true });
    },
  };
}
