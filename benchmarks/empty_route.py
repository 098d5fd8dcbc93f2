"""The least that FastAPI can do for a request."""

from fastapi import FastAPI

app = FastAPI()


@app.post("/")
def nothing() -> None:
    pass
