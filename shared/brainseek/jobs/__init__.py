"""Work for the services. A job is a catalog row first, and a message that holds only its id second."""
