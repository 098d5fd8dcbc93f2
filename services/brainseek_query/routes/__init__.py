"""Each module adds its routes to the routers of `brainseek_query.routing`, and is found by the app."""
