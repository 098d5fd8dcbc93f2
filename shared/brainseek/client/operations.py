"""What an operator asks of the whole server."""

from brainseek.client.transport import Transport


class Operations(Transport):
    pass
