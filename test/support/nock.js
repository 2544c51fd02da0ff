/** Importing nock takes over every request of the process, so it is active only within the calling `describe`. */
export function useNock(onLoad) {
  let nock;
  before(async () => {
    ({ default: nock } = await import('nock'));
    if (!nock.isActive()) nock.activate();
    nock.disableNetConnect();
    onLoad(nock);
  });
  after(() => {
    nock.cleanAll();
    nock.enableNetConnect();
    nock.restore();
  });
}
