// The image's health check. Docker keeps what it prints, which says whether Postgres or Redis is at fault.
const response = await fetch(`http://127.0.0.1:${process.env.FARHAND_PORT}/readyz`);
console.log(await response.text());
process.exit(response.ok ? 0 : 1);
