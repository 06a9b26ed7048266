/** Whether containers can be started. The `docker` command alone proves nothing, so testcontainers is asked. */
export async function dockerRuns(): Promise<boolean> {
  if (process.env.FARHAND_TEST_DOCKER === '0') return false;
  const { getContainerRuntimeClient } = await import('testcontainers');
  return getContainerRuntimeClient().then(Boolean, (error) => {
    console.info(`Not using containers: ${error.message}. FARHAND_TEST_DOCKER=0 skips this check.`);
    return false;
  });
}
