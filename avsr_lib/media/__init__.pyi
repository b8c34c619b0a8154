from .container import MAX_MINUTES as MAX_MINUTES
from .container import MAX_SIDE as MAX_SIDE
from .decode import iter_frames as iter_frames
from .decode import read_audio as read_audio
from .frame import Frame as Frame
from .write import write_video as write_video
