/* What ends a stack in place of the frames that are missing. No real frame begins with "[". */
#ifndef GCTRACE_MODEL_FRAMES_H
#define GCTRACE_MODEL_FRAMES_H

#define FRAMES_CUT "[more frames]"
#define FRAMES_NOT_RESUMED "[more frames of a virtual thread]"
#define FRAME_UNDECODABLE "[undecodable frame]"
/* These two are all of their stack. */
#define FRAMES_NOT_COPIED "[stack not copied]"
#define FRAMES_NONE "[no Java frames]"

#endif
