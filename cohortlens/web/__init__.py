"""The web application: the app factory, access, and the routes that are not pages."""
