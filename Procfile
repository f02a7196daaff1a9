web: antiphon serve --port $PORT
