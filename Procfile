web: antiphon serve --host ${ANTIPHON_HOST:-0.0.0.0} --port $PORT
