"""The web application: the app factory and the routes that are not pages."""
