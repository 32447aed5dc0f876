image: nginx
login: guest
# The image of a Job that runs after an installation or upgrade, if any.
hook: null
