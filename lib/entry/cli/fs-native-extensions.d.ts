declare module "fs-native-extensions" {
  /** Takes an exclusive lock that the operating system releases when the process ends. */
  export function tryLock(fd: number): boolean;
}
